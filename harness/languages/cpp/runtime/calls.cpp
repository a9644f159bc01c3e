// The parts of the driver that are no templates. They are built once, into a library.
#include <malloc.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

namespace harness_ {
struct Comparison { int orders; double pending, left, right; };
static const size_t PAGE = 1 << 16, MOST_PROBES = 4096, LONGEST_POINTER = 256;
static char text[1 << 22];
static size_t length, probes;
static long steps;
static bool traced, again, calling, branches[2 * MOST_PROBES];
static Comparison comparisons[MOST_PROBES];
static const char *fault, *last_event;
static std::vector<std::pair<char *, size_t>> mapped, padding;
static sigjmp_buf start;

void stop(const char *cause) {
    if (!calling) abort();
    fault = cause;
    siglongjmp(start, 1);
}
void mismatch() { stop("The parameters do not fit the inputs."); }

template <class... T> static void format(const char *pattern, T... values) {
    length += snprintf(text + length, sizeof text - length, pattern, values...);
    if (length >= sizeof text) length = 0, stop("The result is too large.");
}
void put(const char *more) { format("%s", more); }
void report() {
    std::cout.flush(), fflush(stdout);
    iovec parts[] = {{(void *) "@@harness-call@@{", 17}, {text, length}, {(void *) "}\n", 2}};
    writev(1, parts, 3);  // It leaves the heap as it is, where dprintf would not.
    length = 0;
}
void end() { ::write(1, "#Results:", 9); }

void write(Json, Nothing) { put("null"); }
void write(Json, bool value) { put(value ? "true" : "false"); }
void write(Json json, char value) { write(json, std::string(1, value)); }
void write(Json, long long value) { format("%lld", value); }
void write(Json, unsigned long long value) { format("%llu", value); }
void write(Json, double value) { format(value != value ? "NaN" : std::isinf(value) ? (value < 0 ? "-Infinity" : "Infinity") : "%.16e", value); }
void write(Json json, const char *own) { own ? write(json, std::string(own)) : put("null"); }
void write(Json, const std::string &own) {
    put("\"");
    for (unsigned char each : own) format(isalnum(each) || each > 127 ? "%c" : "\\u%04x", each);
    put("\"");
}

size_t readable(const void *first, size_t item_bytes) {
    for (auto &area : mapped) {
        size_t room = area.first + area.second - PAGE - (const char *) first;
        if (room < area.second) return std::min(LONGEST_POINTER, room / item_bytes);
    }
    return LONGEST_POINTER;
}

void read(const Value &value, std::string &own) {
    for (const Value &each : items(value)) {
        if (each.kind == 's') own += made<std::string>(each);
        else own += made<char>(each);
    }
}

static Value parsed(char *&cursor) {
    while (isspace(*cursor)) cursor++;
    Value value = {*cursor++, 0, 0, {}};
    if (value.kind == 'f') value.real = strtod(cursor, &cursor);
    else value.integer = strtoull(cursor, &cursor, 10);
    for (long left = strchr("slm", value.kind) ? value.integer : 0; left; left--) {
        if (value.kind != 's') { value.items.push_back(parsed(cursor)); continue; }
        long point = strtol(cursor, &cursor, 10), more = (point > 0x7f) + (point > 0x7ff) + (point > 0xffff);  // As UTF-8.
        value.items.push_back({'i', (char) (more ? 0xff80 >> more | point >> 6 * more : point), 0, {}});
        while (more--) value.items.push_back({'i', (char) (0x80 | (point >> 6 * more & 0x3f)), 0, {}});
    }
    return value;
}

// An array touches a forbidden page: after its end, or before its start when a source is run again.
void *guarded(size_t bytes) {
    size_t room = (bytes / PAGE + 1) * PAGE;
    char *area = (char *) mmap(0, room + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(area + PAGE, room, PROT_READ | PROT_WRITE);
    mapped.push_back({area, room + 2 * PAGE});
    return area + PAGE + (again ? 0 : room - bytes);
}

void pad(void *row, size_t used, size_t bytes) { if (used < bytes) padding.push_back({(char *) row + used, bytes - used}); }
void check_padding(const void *item) {
    for (auto &area : padding) if ((size_t) ((const char *) item - area.first) < area.second) stop("undefined behaviour");
}

// Fills the stack that a function would find if it read what it never set: with 0 only in a source's first run.
// A test script's gets small numbers, as several references use an index that they never set.
void soil() {
    volatile wchar_t stack[1 << 14];
    static int dirt;  // A local would lie where the function's first variable will.
    dirt = !calling ? 3 : again || !traced ? 0x35353535 : 0;
    if (calling) mallopt(M_PERTURB, ~dirt & 0xff);
    wmemset((wchar_t *) stack, dirt, 1 << 14);
}

static size_t slot(int number) { return probes = std::max(probes, number % MOST_PROBES + 1), number % MOST_PROBES; }
void step() { if (--steps < 0 && calling) stop("too many steps"); }
void event(const char *name) { last_event = name; }
bool branch(int number, bool condition) { return branches[2 * slot(number) + condition] = true, condition; }
void operand(int number, bool is_right, double value) {
    Comparison &seen = comparisons[slot(number)];
    double left = seen.pending, distance = fabs(left - value);
    if (!is_right) seen.pending = value;
    if (!is_right || !std::isfinite(distance)) return;
    if (distance > 0 && (seen.left == seen.right || distance < fabs(seen.left - seen.right))) seen.left = left, seen.right = value;
    seen.orders |= left < value ? 1 : left == value ? 2 : 4;
}

static void put_trace() {
    if (last_event) format(",\"events\":[\"%s\"]", last_event);
    const char *comma = "";
    put(",\"branches\":[");
    for (size_t at = 0; at < 2 * probes; at++) if (branches[at]) format("%s%zu", comma, at), comma = ",";
    put("],\"comparisons\":["), comma = "";
    for (size_t at = 0; at < probes; at++) {
        Comparison &seen = comparisons[at];
        if (seen.orders) format("%s[%zu,%d,%.17g,%.17g]", comma, at, seen.orders, seen.left, seen.right), comma = ",";
    }
    put("]");
    memset(branches, 0, 2 * probes), memset(comparisons, 0, probes * sizeof(Comparison));
    last_event = 0;
}

static void catch_signals() {
    static char spare[1 << 16];
    stack_t stack = {spare, 0, sizeof spare};
    sigaltstack(&stack, 0);
    struct sigaction action = {};
    action.sa_flags = SA_ONSTACK | SA_RESETHAND;
    action.sa_handler = [](int signal) { stop(signal == SIGILL || signal == SIGTRAP ? "undefined behaviour" : strsignal(signal)); };
    for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) sigaction(signal, &action, 0);
}

// The input starts with 1 if a source is being run again, and with 0 otherwise.
void run(long most_steps, bool is_traced, void (*call)(const Value &)) {
    static std::vector<Value> inputs;
    std::string all(std::istreambuf_iterator<char>(std::cin), {});
    traced = is_traced, again = all[0] == '1';
    for (char *cursor = &all[1]; cursor[0] && cursor[1];) inputs.push_back(parsed(cursor));
    for (static size_t next = 0; next < inputs.size(); next++) {
        if (!next || fault) catch_signals();
        steps = most_steps, fault = 0, calling = true;
        if (!sigsetjmp(start, 1)) {
            try {
                call(inputs[next]);
                put("]");
            } catch (const std::bad_alloc &) {
                fault = "too many steps";
            } catch (const std::exception &error) {
                length = 0, put("\"thrown\":"), write(Json(), "uncaught exception: " + std::string(error.what()));
            } catch (...) {
                length = 0, put("\"thrown\":\"uncaught value\"");
            }
        }
        calling = false;
        if (fault) length = 0, format("\"undefined\":\"%s\"", fault);
        put_trace();
        report();
        for (auto &area : mapped) munmap(area.first, area.second);
        mapped.clear(), padding.clear();
    }
}
}
