// The design under test: QuantizeLinear from int16 to int8, with a scale of 2^shift.
module quantizer (
    input  logic signed [15:0] x,
    input  logic        [ 3:0] shift,       // At least 1.
    input  logic signed [ 7:0] zero_point,
    input  logic               ties_up,     // A cheaper rounding, which is not ONNX's.
    output logic signed [ 7:0] y
);
  logic signed [17:0] bias, level;

  always_comb begin
    // Just under a half sends a tie down, which is right where the floor is even.
    bias = (18'sd1 <<< (shift - 1)) - (ties_up || x[shift] ? 18'sd0 : 18'sd1);
    level = ((18'(x) + bias) >>> shift) + 18'(zero_point);
    y = level > 127 ? 8'sd127 : level < -128 ? 8'h80 : level[7:0];
  end
endmodule
