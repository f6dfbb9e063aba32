"""From a spreadsheet of trials to the machine setting to run next."""
