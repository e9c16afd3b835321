// Iterative deepening over the cells, on a board of characters. All-plus is its worst case.
#include <cstdio>

char board[4][4];

void press(int cell) {
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            if (row == cell / 4 || column == cell % 4)
                board[row][column] = board[row][column] == '+' ? '-' : '+';
}

bool is_open() {
    for (auto &row : board)
        for (char handle : row)
            if (handle == '+') return false;
    return true;
}

// Prints the answer, on the way back, if `depth - made` more presses from `cell` on open the board.
bool search(int cell, int made, int depth) {
    if (made == depth) {
        if (!is_open()) return false;
        printf("%d\n", depth);
        return true;
    }
    if (cell == 16) return false;
    press(cell);
    if (search(cell + 1, made + 1, depth)) {
        printf("%d %d\n", cell / 4 + 1, cell % 4 + 1);
        return true;
    }
    press(cell);
    return search(cell + 1, made, depth);
}

int main() {
    for (auto &row : board)
        for (char &handle : row) scanf(" %c", &handle);
    int depth = 1;
    while (!search(0, 0, depth)) depth++;
}
