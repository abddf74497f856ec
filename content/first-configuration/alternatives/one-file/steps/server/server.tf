# All is in main.tf.
