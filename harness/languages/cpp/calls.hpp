// Calls a function on each input, converted to its own parameter types, and reports what it did as JSON.
#include <malloc.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
namespace harness_ {
static char *cursor, report[1 << 20];
static size_t length, mapped[4096][2], maps;
static long steps;
static bool guarded, second;
static const char *fault;
static sigjmp_buf start;

[[noreturn]] static void stop(const char *cause) { fault = cause; siglongjmp(start, 1); }
static void mismatch() { stop("The parameters do not fit the inputs."); }
static void step() { if (--steps < 0) stop("too many steps"); }

static char kind() { while (*cursor == ' ') cursor++; return *cursor++; }
static double number() { return strtod(cursor, &cursor); }
static bool in_text;  // A string's characters are bare numbers.
static size_t count() {
    char own = kind();
    if (own != 's' && own != 'l') mismatch();
    in_text = own == 's';
    return number();
}
template <class T> typename std::enable_if<std::is_arithmetic<T>::value>::type read(T &value) {
    char own = in_text ? 'i' : kind();
    if (own == 'l' || (own == 's' && number() != 1)) mismatch();
    value = own == 'f' ? (T) number() : (T) strtoll(cursor, &cursor, 10);
}
static void read(std::string &text) {
    text.resize(count());
    for (char &each : text) read(each);
    in_text = false;
}
template <class A, class B> void read(std::pair<A, B> &pair) { count() == 2 ? (read(pair.first), read(pair.second)) : mismatch(); }
template <class T> void read(std::vector<T> &items) {
    for (size_t left = count(); left; left--) { T item; read(item); items.push_back(item); }
    in_text = false;
}
static size_t width;
template <class T, size_t N> void read(T (&row)[N]) {
    if ((width = count()) > N) mismatch();
    if (guarded && std::is_arithmetic<T>::value) memset((void *) row, second ? 0x35 : 0, sizeof row);
    for (size_t index = 0; index < width; index++) read(row[index]);
    in_text = false;
}
template <class T> void fresh(T &) {}
static void fresh(std::string &text) { new (&text) std::string; }  // Zeroed memory will do for any other type.
// A source's array touches a forbidden page: after its end on the first call, and before its start on the second.
template <class T> size_t read(T *&items) {
    size_t size = count(), bytes = (size + (sizeof(T) == 1)) * sizeof(T), page = 1 << 16, room = (bytes / page + 1) * page;
    char *area = (char *) mmap(0, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(area + page, room, PROT_READ | PROT_WRITE);
    mapped[maps][0] = (size_t) area, mapped[maps++][1] = room + 2 * page;
    items = (T *) (area + page + (!guarded ? (room - bytes) / 32 * 16 : second ? 0 : room - bytes));
    for (size_t index = 0; index < size; index++) fresh(items[index]), read(items[index]);
    in_text = false;
    if (std::is_scalar<T>::value && !std::is_pointer<T>::value) width = size;
    return size;
}

template <class... T> void put(const char *format, T... values) {
    length += snprintf(report + length, sizeof report - length, format, values...);
    if (length >= sizeof report) stop("The result is too large.");
}
struct Nothing {};
template <class T> T operator,(T value, Nothing) { return value; }  // A call that gives void leaves the Nothing.
static void write(Nothing) { put("null"); }
static void write(bool value) { put(value ? "true" : "false"); }
static void write(const std::string &text) {
    put("\"");
    for (unsigned char each : text) put(isalnum(each) ? "%c" : "\\u%04x", each);
    put("\"");
}
static void write(const char *text) { text ? write(std::string(text)) : put("null"); }
static void write(char *text) { write((const char *) text); }
static void write(char value) { write(std::string(1, value)); }
template <class T> typename std::enable_if<std::is_arithmetic<T>::value>::type write(T value) {
    if (!std::is_floating_point<T>::value) return value < 0 ? put("%lld", (long long) value) : put("%llu", (unsigned long long) value);
    put(value != value ? "NaN" : std::isinf((double) value) ? (value < 0 ? "-Infinity" : "Infinity") : "%.16e", (double) value);
}
template <class A, class B> void write(const std::pair<A, B> &pair);
template <class T> auto write(const T &items) -> decltype(void(items.begin()));
template <class T> void write(T *items);
template <class T> void write_all(T first, size_t size) {
    put("[");
    for (size_t index = 0; index < size; index++, ++first) put(index ? "," : ""), write(*first);
    put("]");
}
template <class A, class B> void write(const std::pair<A, B> &pair) { put("["), write(pair.first), put(","), write(pair.second), put("]"); }
template <class T> auto write(const T &items) -> decltype(void(items.begin())) { write_all(items.begin(), items.size()); }
// A pointer's length is unknown, so only what it starts with can be compared.
template <class T> void write(T *items) { items ? (put("{\"prefix\":"), write_all(items, 64), put("}")) : put("null"); }

template <class T> void write_row(T &item, size_t) { write(item); }
template <class T> void write_row(T *&row, size_t columns) { write_all(row, columns); }
template <class T, size_t N> void write_row(T (&row)[N], size_t columns) { write_all(row, columns); }
template <class T> void result(T value) { put("{\"result\":"), write(value), put(",\"arguments\":["); }

template <class T> struct Held {
    T value;
    Held() { read(value); }
    void report() { write(value); }
};
template <class T> struct Held<T *> {
    typename std::remove_const<T>::type *value;
    size_t size, columns;
    Held() { size = read(value), columns = width; }
    void report() {
        put("[");
        for (size_t index = 0; index < size; index++) put(index ? "," : ""), write_row(value[index], columns);
        put("]");
    }
};
template <class> struct Parameter;
template <class T> struct Parameter<void(T)> : Held<typename std::decay<T>::type> {};

// What uninitialised memory holds differs between a source's two calls, and is never 0 for a candidate.
static void soil() {
    volatile char stack[1 << 17];
    static int dirt;  // A local would lie where the function's first variable will.
    dirt = second || !guarded ? 0x35 : 0;
    mallopt(M_PERTURB, dirt ^ 0xff);
    memset((void *) stack, dirt, sizeof stack);
}

static void run(const char *inputs, const char *marker, long most_steps, bool checked, void (*call)()) {
    static char spare[1 << 16];
    stack_t stack = {spare, 0, sizeof spare};
    sigaltstack(&stack, 0);
    struct sigaction action = {};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int signal) { stop(signal == SIGILL || signal == SIGTRAP ? "undefined behaviour" : strsignal(signal)); };
    for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) sigaction(signal, &action, 0);
    guarded = checked;
    for (static const char *next = inputs; next; next = strchr(next, ';') ? strchr(next, ';') + 1 : 0, second = !second) {
        cursor = (char *) next, length = 0, steps = most_steps, fault = 0;
        if (!sigsetjmp(start, 1)) {
            try {
                count();
                call();
                put("]}");
            } catch (const std::exception &) {
                fault = "uncaught exception";
            } catch (...) {
                fault = "uncaught value";
            }
        }
        std::cout.flush(), fflush(stdout);
        fault ? dprintf(1, "%s{\"fault\":\"%s\"}\n", marker, fault) : dprintf(1, "%s%s\n", marker, report);
        while (maps) maps--, munmap((void *) mapped[maps][0], mapped[maps][1]);
    }
}
}
