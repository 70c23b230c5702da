"""Result tables, shown in the terminal, in plots and in TensorBoard."""
