// Defines the templates that the prelude declares `extern`. This is compiled without the prelude,
// since g++ does not emit what a precompiled header has already instantiated as extern.
#define NDEBUG
#include <ATen/core/TensorBody.h>

#define TENSORTUTOR_DEFINE_TEMPLATES
#include "common_templates.h"
