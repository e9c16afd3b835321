// Iterative deepening over the cells, on a board of booleans.
#include <cstdio>

bool closed[16];
bool pressed[16];

void press(int cell) {
    pressed[cell] ^= true;
    closed[cell] ^= true;
    for (int i = 0; i < 4; i++) {
        closed[cell / 4 * 4 + i] ^= true;
        closed[i * 4 + cell % 4] ^= true;
    }
}

bool is_open() {
    for (bool handle : closed)
        if (handle) return false;
    return true;
}

bool search(int cell, int left) {
    if (left == 0) return is_open();
    if (cell == 16) return false;
    press(cell);
    if (search(cell + 1, left - 1)) return true;
    press(cell);
    return search(cell + 1, left);
}

int main() {
    for (bool &handle : closed) {
        char sign;
        scanf(" %c", &sign);
        handle = sign == '+';
    }
    int depth = 1;
    while (!search(0, depth)) depth++;
    printf("%d\n", depth);
    for (int cell = 0; cell < 16; cell++)
        if (pressed[cell]) printf("%d %d\n", cell / 4 + 1, cell % 4 + 1);
}
