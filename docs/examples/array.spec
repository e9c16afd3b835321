# An array, after its length.
n
a[n]
where
  1 <= n <= 2*10^5
  -10^9 <= a <= 10^9
