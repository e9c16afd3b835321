// Wrong: after each bounce it takes the target as seen if it lies ahead, though a mirror may stand
// in between. No input with one mirror shows this.
#include <cstdio>

struct Point {
    long x, y;
};

int n;
Point target, mirror[200];
bool rising[200];

// How far ahead `to` lies; not positive if the ray would miss it.
long ahead(Point from, Point step, Point to) {
    long x = to.x - from.x, y = to.y - from.y;
    return x * step.y == y * step.x ? x * step.x + y * step.y : 0;
}

bool reaches() {
    Point at = {0, 0}, step = {1, 0};
    for (int bounces = 0; bounces <= 2 * n; bounces++) {
        int next = -1;
        for (int i = 0; i < n; i++) {
            long far = ahead(at, step, mirror[i]);
            if (far > 0 && (next < 0 || far < ahead(at, step, mirror[next]))) next = i;
        }
        long goal = ahead(at, step, target);
        if (goal > 0 && (bounces > 0 || next < 0 || goal < mirror[next].x)) return true;
        if (next < 0) break;
        at = mirror[next];
        step = rising[next] ? Point{step.y, step.x} : Point{-step.y, -step.x};
    }
    return false;
}

int main() {
    scanf("%d %ld %ld", &n, &target.x, &target.y);
    for (int i = 0; i < n; i++) {
        char kind;
        scanf("%ld %ld %c", &mirror[i].x, &mirror[i].y, &kind);
        rising[i] = kind == '/';
    }
    int answer = reaches() ? 0 : -1;
    for (int i = 0; i < n && answer < 0; i++) {
        rising[i] = !rising[i];
        if (reaches()) answer = i + 1;
        rising[i] = !rising[i];
    }
    printf("%d\n", answer);
}
