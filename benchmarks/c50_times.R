# Times C5.0's rules on a CSV file whose last column is the class: Rscript c50_times.R FILE
# Prints the seconds of one fit, and the rows that it classifies a second.

library(C50)

rows <- read.csv(commandArgs(trailingOnly = TRUE)[1], na.strings = "?", stringsAsFactors = TRUE)
inputs <- rows[-ncol(rows)]
fit <- system.time(model <- C5.0(inputs, rows[[ncol(rows)]], rules = TRUE))[["elapsed"]]
sample <- head(inputs, 10000)
cat(fit, nrow(sample) / system.time(predict(model, sample))[["elapsed"]], "\n")
