# In each test, parts that add up to a given total.
t
repeat t:
  n total
  part[n]
where
  1 <= t <= 100
  1 <= n <= 1000
  total <= 10^9
  part >= 1
  sum part per n = total
