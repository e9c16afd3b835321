// Wrong: a forgotten debugging line prints every unit step of the ray until it leaves the plane.
#include <cstdio>
#include <cstdlib>

int n, a, b, xs[200], ys[200];
char kinds[200];

bool reaches(int flipped) {
    int x = 0, y = 0, dx = 1, dy = 0;
    do {
        x += dx, y += dy;
        printf("flipping %d: at (%d, %d), heading (%d, %d)\n", flipped, x, y, dx, dy);
        if (x == a && y == b) return true;
        for (int i = 0; i < n; i++)
            if (xs[i] == x && ys[i] == y) {
                int turn = (kinds[i] == '/') != (i + 1 == flipped) ? 1 : -1, old_dx = dx;
                dx = turn * dy, dy = turn * old_dx;
            }
    } while (abs(x) <= 1000000 && abs(y) <= 1000000);
    return false;
}

int main() {
    scanf("%d %d %d", &n, &a, &b);
    for (int i = 0; i < n; i++) scanf("%d %d %c", &xs[i], &ys[i], &kinds[i]);
    int answer = -1;
    for (int flipped = n; flipped >= 0; flipped--)
        if (reaches(flipped)) answer = flipped;
    printf("%d\n", answer);
}
