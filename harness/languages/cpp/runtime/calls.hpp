// Converts the harness's values to a function's own parameter types, and writes what it did as JSON. This is C++11.
// `read` and `write` take an argument of this namespace, so that a template finds the overloads that come after it.
namespace harness_ {
struct Value {
    char kind;  // Null, bool, integer, float, string, list or map, by its first letter.
    long long integer;
    double real;
    std::vector<Value> items;  // A string's are its bytes.
};
struct Json {};
struct Nothing {};
template <class T> T operator,(T value, Nothing) { return value; }  // A call that gives void leaves the Nothing.

[[noreturn]] void stop(const char *cause);
[[noreturn]] void mismatch();
void put(const char *text);
void report();
void end();
void run(long steps, bool traced, void (*call)(const Value &));
void soil();
void *guarded(size_t bytes);
void pad(void *row, size_t used, size_t bytes);

template <bool Holds, class T = void> using If = typename std::enable_if<Holds, T>::type;
template <class T> using Plain = typename std::decay<T>::type;

void read(const Value &value, std::string &text);
template <class T> If<std::is_arithmetic<T>::value> read(const Value &value, T &number) {
    if (value.kind == 's' && value.items.size() == 1) return read(value.items[0], number);
    if (!strchr("bif", value.kind)) mismatch();
    number = value.kind == 'f' ? (T) value.real : (T) value.integer;
}
inline const std::vector<Value> &items(const Value &value) {
    if (!strchr("slm", value.kind)) mismatch();
    return value.items;
}
inline const Value &item(const Value &value, size_t index) { return index < items(value).size() ? value.items[index] : (mismatch(), value); }
template <class T> If<std::is_enum<T>::value> read(const Value &value, T &member) { member = (T) value.integer; }
template <class T> T made(const Value &value) { T own{}; read(value, own); return own; }
template <class T> struct Item { typedef T type; };
template <class K, class V> struct Item<std::pair<const K, V>> { typedef std::pair<K, V> type; };
template <class C> auto read(const Value &value, C &all) -> decltype(void(all.insert(all.end(), *all.begin()))) {
    for (const Value &each : items(value)) all.insert(all.end(), made<typename Item<typename C::value_type>::type>(each));
}
template <class C> auto read(const Value &value, C &all) -> decltype(all.pop()) {
    for (const Value &each : items(value)) all.push(made<typename C::value_type>(each));
}
template <class A, class B> void read(const Value &value, std::pair<A, B> &pair) {
    if (items(value).size() != 2) mismatch();
    read(value.items[0], pair.first), read(value.items[1], pair.second);
}
template <class T> void read_row(const Value &value, T *row, size_t size) {
    if (items(value).size() > size) mismatch();
    for (size_t index = 0; index < value.items.size(); index++) read(value.items[index], row[index]);
}
template <class T, size_t N> void read(const Value &value, std::array<T, N> &row) { read_row(value, row.data(), N); }
template <class T, size_t N> void read(const Value &value, T (&row)[N]) {
    read_row(value, row, N);
    pad(row, (value.items.size() + std::is_same<T, char>::value) * sizeof(T), sizeof row);
}
template <class T> void construct(T &item) { new (&item) T(); }
template <class T, size_t N> void construct(T (&row)[N]) { for (T &item : row) construct(item); }
template <class T> void read(const Value &value, T *&pointer) {
    typedef typename std::remove_const<T>::type Own;
    size_t size = items(value).size();
    Own *all = (Own *) guarded((size + std::is_same<Own, char>::value) * sizeof(T));
    for (size_t index = 0; index < size; index++) construct(all[index]);
    read_row(value, all, size);
    pointer = all;
}

void write(Json, Nothing);
void write(Json, bool value);
void write(Json, char value);
void write(Json, long long value);
void write(Json, unsigned long long value);
void write(Json, double value);
void write(Json, const char *text);
void write(Json, const std::string &text);
inline void write(Json json, char *text) { write(json, (const char *) text); }
inline void write(Json json, std::vector<bool>::reference bit) { write(json, (bool) bit); }
struct Other { template <class T> Other(const T &) {} };
inline void write(Json, Other) { put("{\"object\":\"\"}"); }
template <class T> If<std::is_arithmetic<T>::value> write(Json json, T value) {
    if (std::is_floating_point<T>::value) write(json, (double) value);
    else value < 0 ? write(json, (long long) value) : write(json, (unsigned long long) value);
}
template <class I> void write_all(I first, size_t size) {
    put("[");
    for (size_t index = 0; index < size; index++, ++first) put(index ? "," : ""), write(Json(), *first);
    put("]");
}
template <class A, class B> void write(Json json, const std::pair<A, B> &pair) {
    put("["), write(json, pair.first), put(","), write(json, pair.second), put("]");
}
template <size_t N, class T> If<N == std::tuple_size<T>::value> write_from(const T &) {}
template <size_t N, class T> If<(N < std::tuple_size<T>::value)> write_from(const T &all) {
    put(N ? "," : ""), write(Json(), std::get<N>(all)), write_from<N + 1>(all);
}
template <class... T> void write(Json, const std::tuple<T...> &all) { put("["), write_from<0>(all), put("]"); }
template <class T> If<std::is_enum<T>::value> write(Json json, T member) { write(json, (long long) member); }
template <class T> void write_record(const T &fields) { put("{\"record\":"), write(Json(), fields), put("}"); }
template <class C> const char *tag(long, typename C::key_type * = 0) { return "{\"set\":"; }
template <class C> const char *tag(int, typename C::mapped_type * = 0) { return "{\"map\":"; }
template <class C> const char *tag(...) { return ""; }
template <class C> auto write(Json, const C &all) -> decltype(void(all.begin())) {
    put(tag<C>(0)), write_all(all.begin(), all.size()), put(*tag<C>(0) ? "}" : "");
}
template <class C, class = typename C::container_type> auto write(Json json, const C &all) -> decltype(void(C(all).pop())) {
    struct Opened : C { static const typename C::container_type &of(const C &all) { return all.*&Opened::c; } };
    write(json, Opened::of(all));
}
// A pointer's length is unknown, so the harness compares as much of what it starts with as it expects.
size_t readable(const void *start, size_t item_bytes);
template <class T> If<std::is_arithmetic<T>::value> write(Json, T *all) {
    all ? (put("{\"pointer\":"), write_all(all, readable(all, sizeof(T))), put("}")) : put("null");
}

#if __cplusplus >= 201703L
inline void write(Json json, std::string_view text) { write(json, std::string(text)); }
inline void read(const Value &value, std::string_view &text) { text = *new std::string(made<std::string>(value)); }
template <class T> void write(Json json, const std::optional<T> &value) { value ? write(json, *value) : put("null"); }
template <class T> void read(const Value &value, std::optional<T> &maybe) { if (value.kind != 'n') maybe = made<T>(value); }
template <class... T> void write(Json json, const std::variant<T...> &value) { std::visit([=](auto &held) { write(json, held); }, value); }
template <class... T> bool write_any(const std::any &value) {
    return ((value.type() == typeid(T) && (write(Json(), *std::any_cast<T>(&value)), true)) || ...);
}
template <class T> If<std::is_same_v<T, std::any>> write(Json, const T &value) {
    if (!write_any<bool, char, int, long, long long, unsigned long, float, double, const char *, std::string, std::vector<T>>(value)) put("null");
}
template <class T> If<std::is_same_v<T, std::any>> read(const Value &value, T &any) {
    if (value.kind == 'b') any = made<bool>(value);
    if (value.kind == 'i') any = made<int>(value);
    if (value.kind == 'f') any = value.real;
    if (value.kind == 's') any = made<std::string>(value);
    if (value.kind == 'l' || value.kind == 'm') any = made<std::vector<T>>(value);
}
#endif
#if __cplusplus >= 202002L
template <class T> void read(const Value &value, std::span<T> &all) { all = {made<T *>(value), value.items.size()}; }
#endif

// An argument is written in the shape that it came in, as its own type may not know its length.
template <class T> using IsRaw = std::is_pointer<Plain<T>>;
template <class T> If<!IsRaw<T>::value> write_as(const Value &, T &item) { write(Json(), item); }
template <class T> If<IsRaw<T>::value> write_as(const Value &shape, T &all) {
    put("[");
    for (size_t index = 0; index < shape.items.size(); index++) put(index ? "," : ""), write_as(shape.items[index], all[index]);
    put("]");
}

template <class> struct Argument;
template <class T> struct Argument<void(T)> {
    const Value &given;
    Plain<T> value{};
    Argument(const Value &all, size_t index) : given(item(all, index)) { read(given, value); }
    void show() { write_as(given, value); }
};
template <class T> void show_result(T value) { put("\"result\":"), write(Json(), value), put(",\"arguments\":["); }

// A test script reports each result, with the type that decides how C++ would compare it.
template <class T> const char *type_name() {
    if (std::is_floating_point<T>::value) return sizeof(T) == 4 ? "float32" : "float64";
    if (!std::is_arithmetic<T>::value) return "string";
    if (std::is_same<T, char>::value) return "char";
    return sizeof(T) < 4 ? "int32" : std::is_signed<T>::value ? (sizeof(T) == 4 ? "int32" : "int64") : sizeof(T) == 4 ? "uint32" : "uint64";
}
template <class T> T result(T value) {
    put("\"result\":"), write(Json(), value), put(",\"type\":\""), put(type_name<T>()), put("\""), report();
    return value;
}
template <class... T> void results(const T &...values) { result(std::tie(values...)); }

// The probes in a source.
void step();
void event(const char *name);
bool branch(int number, bool condition);
void operand(int number, bool is_right, double value);
void check_padding(const void *item);
template <class T> If<std::is_arithmetic<T>::value, T> seen(int number, bool is_right, T value) { return operand(number, is_right, value), value; }
template <class T> If<!std::is_arithmetic<Plain<T>>::value, T &&> seen(int number, bool is_right, T &&value) {
    return operand(number, is_right, NAN), std::forward<T>(value);
}
template <class T> struct Row {
    T *items;
    size_t size;
    T &operator[](size_t index) { if (index >= size) stop("undefined behaviour"); return check_padding(items + index), items[index]; }
};
template <class T> struct Text {
    T *items;
    size_t size;
    T &operator[](size_t index) { if (index > size) stop("undefined behaviour"); if (index == size) event("text's end"); return items[index]; }
};
template <class T> T &&indexed(T &&all) { return std::forward<T>(all); }
template <class T, size_t N> Row<T> indexed(T (&row)[N]) { return {row, N}; }
inline Text<char> indexed(std::string &text) { return {&text[0], text.size()}; }
inline Text<const char> indexed(const std::string &text) { return {text.c_str(), text.size()}; }
}
