// What size a picture is resized to, and where that lies in the output.
#pragma once

#include "operators/resize/preprocess/settings.h"

namespace halfpixel::preprocess {

struct Frame {
  Size resized;
  Size canvas;  // After the crop, or the letterbox.
  Size corner;  // Of the resized picture, on the canvas.
};

// Throws Error if a side would vanish, or be too long.
Frame frame_of(const Settings& settings, Size picture);

}  // namespace halfpixel::preprocess
