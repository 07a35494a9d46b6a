"""The paper's scorer: fixed word vectors under a BiLSTM."""
