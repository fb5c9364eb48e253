"""A hand-written model that uses most of the language, with rows for it."""

RULES = """\
# Loan risk, reviewed each quarter.
target risk: low, high
column age: integer
column debt: number
column `net income`: number
column housing: own, rent, free

define senior as age >= 65
define burden as debt / `net income`

minor: if age < 18 then risk = high  # set by the credit committee
if senior and housing in {rent, free} then risk = high
if burden > 0.4 and not (housing = own or 30 <= age < 50) then risk = high
if `net income` is missing then risk = high
otherwise risk = low

format 1
"""

CSV = """\
age,debt,net income,housing,risk
17,0,100,own,high
70,0,100,rent,high
25,50,100,rent,high
35,50,100,rent,low
25,50,0,rent,low
40,1,,own,low
"""

DECIDED = ["minor", "r2", "r3", "otherwise", "otherwise", "r4"]
ROW = {"age": 40, "debt": 1, "net income": 100, "housing": "own"}
