# Several tests in one file, with a bound on their total size.
t
repeat t:
  n k
  a[n]
where
  1 <= t <= 10^4
  1 <= k <= n <= 2*10^5
  sum n <= 2*10^5
  -10^9 <= a <= 10^9
