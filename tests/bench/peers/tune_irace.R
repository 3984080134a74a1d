# irace 3.5 with its defaults on a tuning target. Prints the chosen setting as the target's arguments.
#   Rscript tune_irace.R TARGET SPACE.txt TRAIN_FOLDER BUDGET SEED
given <- commandArgs(trailingOnly = TRUE)
parameters <- irace::readParameters(given[2])
words <- function(setting) irace::buildCommandLine(setting[parameters$names], parameters$switches)
run <- function(experiment, scenario) {
  said <- system2(given[1], c(experiment$seed, words(experiment$configuration)), stdin = experiment$instance, stdout = TRUE)
  list(cost = as.numeric(sub("cost = ", "", said)))
}
scenario <- irace::defaultScenario(list(
  targetRunner = run, instances = list.files(given[3], full.names = TRUE),
  maxExperiments = as.integer(given[4]), seed = as.integer(given[5]), logFile = "", quiet = TRUE
))
# It prints nothing where irace refuses the budget as too small for the space.
best <- tryCatch(irace::irace(scenario, parameters), error = function(error) {
  if (!grepl("budget", conditionMessage(error))) stop(error)
})
if (!is.null(best)) cat(trimws(words(best[1, ])), "\n")
