// The data that run.rs and stress.rs put in a page.

/** An index into the page's `texts`. */
type TextIndex = number;
type Flag = 0 | 1;
type Stream = [text: TextIndex, bytes: number, cut: Flag];

interface DiffLine {
  number: number;
  spans: { text: string; marked: boolean }[];
}

interface Diff {
  spacing_only: boolean;
  truncated: boolean;
  rows: { differs: boolean; answer: DiffLine | null; output: DiffLine | null }[];
}

interface Evidence {
  input: Stream;
  /** The one test that failed, in an input of many. */
  test: [title: string, lines: Stream] | null;
  output: Stream;
  answer: Stream;
  stderr: Stream;
  transcript: Stream | null;
  diff: Diff | null;
  replay: string;
  /** SVG, in base64. */
  picture: TextIndex | null;
}

type Cell = [
  column: number,
  verdict: string,
  cpuMs: number,
  wallMs: number,
  memoryKib: number,
  stored: Flag,
  message: TextIndex,
  evidence: Evidence | null,
];

interface Submission {
  path: string;
  outcome: string;
  /** The outcome, with the score if there is one. */
  result: string;
  expected: string;
  headline: string;
  surprise: boolean;
  message: string;
  limit: number;
  deciding: number | null;
  cells: Cell[];
}

interface Problem {
  name: string;
  outline: string;
  cases: string[];
  /** By column: what drew the case, and its groups. Either may be empty. */
  notes: Record<number, { drawn: string; groups: string } | undefined>;
  submissions: Submission[];
}

interface Run {
  problems: Problem[];
  changes: { label: string; regression: boolean; text: string }[] | null;
  texts: string[];
}

interface Stress {
  notes: string[];
  found: {
    title: string;
    verdict: string;
    message: string;
    facts: [name: string, value: string][];
    evidence: Evidence | null;
  }[];
  texts: string[];
}

/** What the filters leave of a problem. */
interface View {
  problem: Problem;
  submissions: Submission[];
  columns: number[];
  /** The verdicts to bring out; all if it is empty. */
  verdicts: Set<string>;
  open: (submission: Submission, cell?: Cell) => void;
}
