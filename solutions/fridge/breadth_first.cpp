// Breadth-first search from the open board over all 2^16 boards, then a walk back from the input.
#include <cstdio>

const int BOARDS = 1 << 16;
int queue[BOARDS], steps[BOARDS], last_press[BOARDS];

int cross(int cell) { return 0xf << cell / 4 * 4 | 0x1111 << cell % 4; }

int main() {
    int *tail = queue + 1;
    for (int *head = queue; head != tail; head++)
        for (int cell = 0; cell != 16; cell++) {
            int next = *head ^ cross(cell);
            if (next && !steps[next]) {
                steps[next] = steps[*head] + 1;
                last_press[next] = cell;
                *tail++ = next;
            }
        }
    int board = 0;
    char sign;
    for (int cell = 0; scanf(" %c", &sign) == 1; cell++)
        if (sign == '+') board += 1 << cell;
    printf("%d\n", steps[board]);
    for (; board; board ^= cross(last_press[board]))
        printf("%d %d\n", last_press[board] / 4 + 1, last_press[board] % 4 + 1);
}
