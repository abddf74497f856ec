db_password: oolong-4417-kettle
