// Wrong: iterative deepening that tests "past the last cell" before "enough presses made". It never
// finds an answer that presses (4,4), and then prints the depth at which it gave up.
#include <cstdio>

int board, chosen;

int cross(int cell) { return 0xf << (cell & 12) | 0x1111 << (cell & 3); }

bool search(int cell, int left) {
    if (cell == 16) return false;
    if (left == 0) return board == 0;
    board ^= cross(cell), chosen ^= 1 << cell;
    if (search(cell + 1, left - 1)) return true;
    board ^= cross(cell), chosen ^= 1 << cell;
    return search(cell + 1, left);
}

int main() {
    char sign;
    for (int cell = 0; scanf(" %c", &sign) == 1; cell++) board |= (sign == '+') << cell;
    int depth = 0;
    while (depth <= 16 && !search(0, depth)) depth++;
    printf("%d\n", depth);
    for (int cell = 0; cell < 16; cell++)
        if (chosen >> cell & 1) printf("%d %d\n", cell / 4 + 1, cell % 4 + 1);
}
