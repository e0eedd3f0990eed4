"""With pandas: each city's revenue from its customers who spend most."""
import pandas

orders = pandas.read_csv("orders.csv")
spent = orders.groupby("customer").cents.sum().rename("spent").reset_index()
best = orders.merge(spent[spent.spent > spent.spent.median()])
print(best.groupby("city").cents.agg(["count", "sum"]).to_csv())
