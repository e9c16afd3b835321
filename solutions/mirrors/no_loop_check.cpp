// Too slow: follows the ray until it arrives or escapes, and a ray that loops does neither.
#include <cstdio>
#include <cstdlib>

// The target comes first, with no kind.
struct Thing {
    int x, y;
    char kind;
} things[201];
int n;

bool reaches(int flipped) {
    int x = 0, y = 0, dx = 1, dy = 0;
    while (true) {
        int next = -1, least = 1 << 30;
        for (int i = 0; i <= n; i++) {
            int far = abs(things[i].x - x) + abs(things[i].y - y);
            bool in_line = things[i].x == x + dx * far && things[i].y == y + dy * far;
            if (in_line && 0 < far && far < least) next = i, least = far;
        }
        if (next <= 0) return next == 0;
        int sign = (things[next].kind == '/') != (next == flipped) ? 1 : -1, old_dx = dx;
        x = things[next].x, y = things[next].y;
        dx = sign * dy, dy = sign * old_dx;
    }
}

int main() {
    scanf("%d %d %d", &n, &things[0].x, &things[0].y);
    for (int i = 1; i <= n; i++) scanf("%d %d %c", &things[i].x, &things[i].y, &things[i].kind);
    int flipped = 0;
    while (flipped <= n && !reaches(flipped)) flipped++;
    printf("%d\n", flipped <= n ? flipped : -1);
}
