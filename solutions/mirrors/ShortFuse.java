import java.util.Scanner;

/** Wrong: calls it a loop after n bounces, though a ray can meet each mirror on both sides. */
public class ShortFuse {
    static int[] xs, ys, turns;

    static boolean reaches(int flipped) {
        int x = 0, y = 0, dx = 1, dy = 0;
        for (int leg = 0; leg < xs.length; leg++) {
            int next = -1, least = Integer.MAX_VALUE;
            for (int i = 0; i < xs.length; i++) {
                if (Integer.signum(xs[i] - x) != dx || Integer.signum(ys[i] - y) != dy) continue;
                int far = Math.abs(xs[i] - x + ys[i] - y);
                if (far < least) {
                    least = far;
                    next = i;
                }
            }
            if (next <= 0) return next == 0;
            int turn = next == flipped ? -turns[next] : turns[next], oldDx = dx;
            dx = turn * dy;
            dy = turn * oldDx;
            x = xs[next];
            y = ys[next];
        }
        return false;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt();
        xs = new int[n + 1];
        ys = new int[n + 1];
        turns = new int[n + 1];
        for (int i = 0; i <= n; i++) {
            xs[i] = in.nextInt();
            ys[i] = in.nextInt();
            if (i > 0) turns[i] = in.next().equals("/") ? 1 : -1;
        }
        int flipped = 0;
        while (flipped <= n && !reaches(flipped)) flipped++;
        System.out.println(flipped <= n ? flipped : -1);
    }
}
