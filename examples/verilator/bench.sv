// Compares the quantizer with halfpixel on every input. With +ties_up, it finds the fault.
module bench;
  import "DPI-C" function byte expected_level(real x, real scale, byte zero_point);

  logic signed [15:0] x;
  logic [3:0] shift;
  logic signed [7:0] zero_point, y;
  logic ties_up;
  quantizer dut (.*);

  initial begin
    byte expected;
    int compared = 0;
    ties_up = $test$plusargs("ties_up");
    for (int bits = 1; bits < 16; bits += 3) begin
      shift = 4'(bits);
      zero_point = 8'(bits * 17 - 120);  // Odd and even, of both signs.
      for (int value = -32768; value < 32768; value++) begin
        x = 16'(value);
        #1 expected = expected_level(value, 1 << bits, zero_point);
        if (y != expected) begin
          $fatal(1, "%0d / 2^%0d + %0d gives %0d, not %0d", x, shift, zero_point, y, expected);
        end
        compared++;
      end
    end
    $display("all %0d outputs are exact", compared);
    $finish;
  end
endmodule
