import java.io.*;
import java.math.*;
import java.util.*;
import java.util.stream.*;

/** Touches the parts of the JDK that solutions use, so that the JVM lists their classes. */
public final class Training {
    private Training() {}

    public static void main(String[] args) throws IOException {
        Scanner scanner = new Scanner("1 2 3.5 word\nline\n");
        double sum = scanner.nextInt() + scanner.nextLong() + scanner.nextDouble();
        String words = scanner.next() + scanner.nextLine();

        BufferedReader reader = new BufferedReader(new InputStreamReader(new DataInputStream(System.in)));
        new StreamTokenizer(reader).nextToken();
        new StringTokenizer("a b").nextToken();

        List<Integer> list = Arrays.stream("3 1  2".split("\\s+")).map(Integer::parseInt).collect(Collectors.toList());
        list.sort((a, b) -> b - a);
        list.sort(Comparator.comparingInt(a -> -a));
        int[] numbers = list.stream().mapToInt(Integer::intValue).sorted().toArray();
        Arrays.sort(numbers);
        Map<Integer, Long> counts = new TreeMap<>();
        counts.merge(1, 1L, Long::sum);
        Object[] containers = {
            new PriorityQueue<>(list), new TreeSet<>(list), new LinkedList<>(list), new ArrayDeque<>(list),
            new LinkedHashSet<>(list), new Stack<Integer>(), new BitSet(), new Random(1).nextInt(),
            new BigDecimal(BigInteger.TEN.pow(30)), counts,
        };

        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        int first = numbers[0];
        long wide = first;
        out.println(first + " " + first);
        out.println(wide + " " + wide);
        out.println(words + " " + sum + Arrays.toString(containers));
        out.printf("%d %s %.6f%n", first, words, sum);
        out.flush();
    }
}
