// Presses the whole cross of every closed handle. Two presses of one handle cancel.
#include <cstdio>

int main() {
    bool pressed[4][4] = {};
    for (int cell = 0; cell < 16; cell++) {
        char handle;
        scanf(" %c", &handle);
        for (int row = 0; row < 4; row++)
            for (int column = 0; column < 4; column++)
                if (handle == '+' && (row == cell / 4 || column == cell % 4))
                    pressed[row][column] ^= true;
    }
    int count = 0;
    for (auto &row : pressed)
        for (bool press : row) count += press;
    printf("%d\n", count);
    for (int cell = 0; cell < 16; cell++)
        if (pressed[cell / 4][cell % 4]) printf("%d %d\n", cell / 4 + 1, cell % 4 + 1);
}
