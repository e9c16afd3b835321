// Wrong: breadth-first search that marks no board as seen, so its queue grows sixteenfold a level.
#include <cstdio>
#include <deque>

struct State {
    int board, count;
    int presses[16];
};

int main() {
    State start = {};
    char sign;
    for (int cell = 0; scanf(" %c", &sign) == 1; cell++) start.board |= (sign == '+') << cell;
    std::deque<State> queue = {start};
    for (; queue.front().board != 0; queue.pop_front())
        for (int cell = 0; cell < 16; cell++) {
            State next = queue.front();
            next.board ^= 0xf << (cell & 12) | 0x1111 << (cell & 3);
            next.presses[next.count++] = cell;
            queue.push_back(next);
        }
    const State &found = queue.front();
    printf("%d\n", found.count);
    for (int i = 0; i < found.count; i++)
        printf("%d %d\n", found.presses[i] / 4 + 1, found.presses[i] % 4 + 1);
}
