# As many opening as closing brackets, in each of several tests.
t
repeat t:
  n
  s
where
  1 <= t <= 1000
  2 <= n <= 10^5
  n % 2 = 0
  sum n <= 2*10^5
  s in [()]{n}
  count(s, "(") = n / 2
