# Two numbers on a line.
a b
where
  -10^18 <= a, b <= 10^18
