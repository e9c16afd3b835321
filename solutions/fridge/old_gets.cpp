// Does not compile: C++14 removed gets(), which the compilers of the problem's day still had.
#include <cstdio>

int main() {
    char board[4][8];
    for (auto &row : board) std::gets(row);
    int presses[16], count = 0;
    for (int cell = 0; cell < 16; cell++) {
        int row = cell / 4, column = cell % 4, closed = board[row][column] == '+';
        for (int i = 0; i < 4; i++) closed += (board[row][i] == '+') + (board[i][column] == '+');
        if (closed % 2) presses[count++] = cell;
    }
    printf("%d\n", count);
    for (int i = 0; i < count; i++) printf("%d %d\n", presses[i] / 4 + 1, presses[i] % 4 + 1);
}
