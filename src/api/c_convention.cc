#include "c/arguments.h"
#include "c/status.h"

using namespace halfpixel;
using namespace halfpixel::c;

halfpixel_status halfpixel_convention_profile(const char* name, halfpixel_convention** convention) {
  return guarded(__func__, [&] {
    required(convention, "convention") = nullptr;
    *convention = new halfpixel_convention{Convention::profile(&required(name, "name"))};
  });
}

halfpixel_status halfpixel_convention_create(const halfpixel_setting* choices, int32_t choice_count,
                                             halfpixel_convention** convention) {
  return guarded(__func__, [&] {
    required(convention, "convention") = nullptr;
    *convention =
        new halfpixel_convention{Convention(read_settings(choices, choice_count, "choice"))};
  });
}

void halfpixel_convention_destroy(halfpixel_convention* convention) { delete convention; }
