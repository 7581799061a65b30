// Gives g++ what clang calls -fpch-instantiate-templates.
//
// g++ writes a precompiled header with its templates still waiting to be instantiated, and then
// instantiates them again for every cell, which is over half of the compile time. This plugin adds
// `#pragma tensortutor instantiate`, which does that work once, at the end of the prelude.
//
// g++'s plugin headers are seldom installed, so its few functions are declared here. If a release
// lacks one, the plugin does not load and the header is built without it.
struct cpp_reader;
void instantiate_pending_templates(int retries);
void c_register_pragma(const char* space, const char* name, void (*handler)(cpp_reader*));

extern "C" {
int get_named_event_id(const char* name, int insert);
void register_callback(const char* plugin, int event, void (*callback)(void*, void*), void* data);

int plugin_is_GPL_compatible;

int plugin_init(void*, void*) {
  auto add_pragma = [](void*, void*) {
    c_register_pragma("tensortutor", "instantiate",
                      [](cpp_reader*) { instantiate_pending_templates(0); });
  };
  register_callback("tensortutor", get_named_event_id("PLUGIN_PRAGMAS", 0), add_pragma, nullptr);
  return 0;
}
}
