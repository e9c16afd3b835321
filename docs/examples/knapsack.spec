# Items with weights and values, none heavier than the sack.
n capacity
repeat n:
  weight value
where
  1 <= n <= 100
  1 <= weight <= capacity <= 10^5
  1 <= value <= 10^9
