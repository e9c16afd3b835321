import java.io.IOException;

/** Tries each of the 2^16 sets of presses, until one toggles exactly the closed handles. */
public class Masks {
    static int toggledBy(int presses) {
        int toggled = 0;
        for (; presses != 0; presses &= presses - 1) {
            int cell = Integer.numberOfTrailingZeros(presses);
            toggled ^= 0xf << cell / 4 * 4 | 0x1111 << cell % 4;
        }
        return toggled;
    }

    public static void main(String[] args) throws IOException {
        int board = 0;
        int handle = 1;
        for (byte sign : System.in.readAllBytes()) {
            if (sign == '+') board += handle;
            if (sign != '\n') handle *= 2;
        }
        int presses = 1;
        while (toggledBy(presses) != board) presses++;
        System.out.println(Integer.bitCount(presses));
        for (; presses != 0; presses &= presses - 1) {
            int cell = Integer.numberOfTrailingZeros(presses);
            System.out.print(cell / 4 + 1);
            System.out.print(' ');
            System.out.println(cell % 4 + 1);
        }
    }
}
