// The worker loads one cell and answers Python's requests. This file gathers all of the host that
// needs LibTorch into one translation unit, so that the headers are paid for once.
#include <cxxabi.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

#include "host.h"

#include "guard.cpp"
#include "wire.cpp"
#include "operators.cpp"

namespace tensortutor {
namespace {

int channel;
std::string cell_path;
void* cell;
std::map<std::string, void (*)()> functions;

struct Trace {
  void* frames[96];
  int depth = 0;
  void capture() { depth = backtrace(frames, std::size(frames)); }
} thrown_at;

void send(const char* bytes, size_t length) {
  while (length) {
    ssize_t sent = ::write(channel, bytes, length);
    if (sent < 0 && errno != EINTR) _exit(1);
    if (sent > 0) bytes += sent, length -= sent;
  }
}

void send_message(std::string_view first, std::string_view second = "") {
  int64_t length = first.size() + second.size();
  send(reinterpret_cast<char*>(&length), sizeof length);
  send(first.data(), first.size());
  send(second.data(), second.size());
}

void receive(void* into, size_t length) {
  for (char* next = static_cast<char*>(into); length;) {
    ssize_t got = ::read(channel, next, length);
    if (got == 0 || (got < 0 && errno != EINTR)) _exit(0);
    if (got > 0) next += got, length -= got;
  }
}

// Allocates nothing, since the heap may be what broke.
void send_failure(const char* kind, const char* message, const Trace& trace) {
  char head[2048];
  int used = snprintf(head, sizeof head, "E%s\n", kind);
  for (int i = 0; i < trace.depth; ++i) {
    Dl_info place;
    if (dladdr(trace.frames[i], &place) && cell_path == place.dli_fname)
      used += snprintf(head + used, sizeof head - used, "%zx ",
                       uintptr_t(trace.frames[i]) - uintptr_t(place.dli_fbase) - 1);
  }
  head[used++] = '\n';
  send_message({head, size_t(used)}, message);
}

void report_exception() {
  try {
    throw;
  } catch (const BadCall& error) {
    send_failure("call", error.message.c_str(), {});
  } catch (const c10::Error& error) {
    send_failure("exception", error.what_without_backtrace(), thrown_at);
  } catch (const std::bad_alloc&) {
    send_failure("exception", "out of memory (std::bad_alloc)", {});
  } catch (const std::exception& error) {
    send_failure("exception", error.what(), {});
  } catch (const std::string& text) {
    send_failure("exception", text.c_str(), {});
  } catch (const char* text) {
    send_failure("exception", text, {});
  } catch (...) {
    const char* type = abi::__cxa_current_exception_type()->name();
    const char* readable = abi::__cxa_demangle(type, nullptr, nullptr, nullptr);
    send_failure("exception", c10::str("a value of type ", readable ? readable : type,
                                       " was thrown").c_str(), {});
  }
}

void catch_crashes() {
  static char spare_stack[1 << 18];  // a stack overflow leaves none for the handler
  stack_t stack{};
  stack.ss_sp = spare_stack;
  stack.ss_size = sizeof spare_stack;
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  action.sa_handler = [](int number) {
    char text[8];
    snprintf(text, sizeof text, "%d", number);
    die("signal", text);
  };
  for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
    sigaction(number, &action, nullptr);

  std::set_terminate([] {
    if (!std::current_exception()) std::abort();
    try {
      throw;
    } catch (const c10::Error& error) {
      die("terminate", error.what_without_backtrace());
    } catch (const std::exception& error) {
      die("terminate", error.what());
    } catch (...) {
      std::abort();
    }
  });
  thrown_at.capture();  // the first backtrace loads a library, which a signal handler must not
  c10::SetStackTraceFetcher(std::function<std::string()>([] {
    thrown_at.capture();
    return std::string();
  }));
}

void load(const std::string& path, bool has_operators) {
  cell_path = path;
  auto open = [] {
    cell = dlopen(cell_path.c_str(), RTLD_NOW);
    if (!cell) die("link", dlerror());
  };
  std::vector<std::string> schemas;
  if (has_operators) schemas = operators::defined_by(open);
  else open();
  put_value(schemas);
}

int run_main() {
  char name[] = "cell";
  char* arguments[] = {name, nullptr};
  return reinterpret_cast<int (*)(int, char**)>(dlsym(cell, "main"))(1, arguments);
}

void answer() {
  wire::read_tensors();
  std::string action(wire::read_bytes()), name(wire::read_bytes()), folder(wire::read_bytes());
  [[maybe_unused]] int moved = chdir(folder.c_str());
  exchange.arguments = take_length();
  if (action == "load") load(name, take(Type<bool>{}));
  else if (action == "statements") put_integer(run_main());
  else if (action == "program") std::exit(run_main());
  else if (action == "operator") operators::call(name);
  else functions.at(name)();
}

}  // namespace

bool offer(const char* name, void (*call)()) { return functions[name] = call; }

void die(const char* kind, const char* message) {
  Trace here;
  here.capture();
  send_failure(kind, message, here);
  _exit(1);
}

void work(int descriptor) {
  channel = descriptor;
  setvbuf(stdout, nullptr, _IONBF, 0);  // what was printed before a crash must not be lost
  catch_crashes();
  guard::start(__builtin_frame_address(0));
  for (;;) {
    int64_t length;
    receive(&length, sizeof length);
    try {
      exchange.request.resize(length);
      receive(exchange.request.data(), length);
      answer();
      std::cout.flush();
      send_message(wire::reply());
    } catch (...) {
      std::cout.flush();
      report_exception();
    }
    exchange = {};
  }
}

}  // namespace tensortutor

void not_attempted() { tensortutor::die("not_attempted", ""); }
