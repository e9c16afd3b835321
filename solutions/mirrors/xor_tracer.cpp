// Flips each mirror in turn and traces the ray. With headings numbered 0 to 3 (down, left, up,
// right), '/' turns the ray by XOR 1 and a backslash by XOR 3.
#include <cstdio>

const int DX[] = {0, -1, 0, 1}, DY[] = {-1, 0, 1, 0};

// Point 0 is the target, and points 1 to n are the mirrors.
int n, x[201], y[201], turn[201];

int sign(int value) { return (value > 0) - (value < 0); }

bool reaches() {
    bool met[201][4] = {};
    for (int at_x = 0, at_y = 0, heading = 3;;) {
        auto is_ahead = [&](int i, int from_x, int from_y) {
            return sign(x[i] - from_x) == DX[heading] && sign(y[i] - from_y) == DY[heading];
        };
        int next = -1;
        for (int i = 0; i <= n; i++)
            if (is_ahead(i, at_x, at_y) && (next == -1 || is_ahead(next, x[i], y[i]))) next = i;
        if (next <= 0) return next == 0;
        if (met[next][heading]) return false;
        met[next][heading] = true;
        at_x = x[next];
        at_y = y[next];
        heading ^= turn[next];
    }
}

int main() {
    scanf("%d %d %d", &n, x, y);
    for (int i = 1; i <= n; i++) {
        char kind;
        scanf("%d %d %c", &x[i], &y[i], &kind);
        turn[i] = kind == '/' ? 1 : 3;
    }
    // Flipping the target changes nothing, which tries the layout as given.
    for (int i = 0; i <= n; i++) {
        turn[i] ^= 2;
        if (reaches()) {
            printf("%d\n", i);
            return 0;
        }
        turn[i] ^= 2;
    }
    puts("-1");
}
