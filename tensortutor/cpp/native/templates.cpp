// The code that cells leave to the host: the templates that the prelude declares `extern`, and for
// g++ the inline functions of the headers that build.py lists. This is compiled without the
// prelude, since g++ does not emit what a precompiled header has already taken as extern.
#define NDEBUG
#define AT_PER_OPERATOR_HEADERS

#ifndef __clang__
#pragma implementation "host"
#include "left_to_host.h"
#include <ATen/TensorIndexing.h>
#include <torch/csrc/autograd/generated/variable_factories.h>
#endif

#include <ATen/core/TensorBody.h>

#define TENSORTUTOR_DEFINE_TEMPLATES
#include "common_templates.h"
