"""The quantization rows. They share the contest, the timing and the floor with Resize's."""
