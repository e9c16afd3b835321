"""The problem that all benchmarks use: add up a few numbers."""

import random

from measure import cost, write

SPEC = "n\na[n]\nwhere\n  1 <= n <= 20\n  1 <= a <= 1000\n"
SUM_CPP = """#include <iostream>
int main() { long n, x, sum = START; std::cin >> n; while (n-- && std::cin >> x) sum += x;
             std::cout << sum - START << "\\n"; }
"""
GENERATOR_CPP = """#include <cstdio>
#include <cstdlib>
int main(int argc, char **argv) { srand(argc > 1 ? atoi(argv[1]) : 1); int n = 1 + rand() % 20;
    printf("%d\\n", n); while (n--) printf("%d%c", 1 + rand() % 1000, n ? ' ' : '\\n'); }
"""
SUM_PY = "input()\nprint(sum(map(int, input().split())))\n"
SUM_JAVA = """public class Sum { public static void main(String[] args) {
    java.util.Scanner in = new java.util.Scanner(System.in); long sum = 0;
    for (int n = in.nextInt(); n > 0; n--) sum += in.nextInt();
    System.out.printf("%d%n", sum); } }
"""


def sum_cpp(variant: int = 0) -> str:
    return SUM_CPP.replace("START", str(variant))


def build(name: str, source: str, flags: str = "-static") -> None:
    write(f"{name}.cpp", source)
    cost(f"g++ -O2 {flags} -o {name} {name}.cpp")


def write_cases(folder: str, count: int, answer_extension: str = "out") -> None:
    dice = random.Random(1)
    for case in range(count):
        numbers = [dice.randint(1, 1000) for _ in range(dice.randint(5, 20))]
        write(f"{folder}/{case}.in", f"{len(numbers)}\n{' '.join(map(str, numbers))}\n")
        write(f"{folder}/{case}.{answer_extension}", f"{sum(numbers)}\n")
