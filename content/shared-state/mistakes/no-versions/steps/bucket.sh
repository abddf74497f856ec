aws s3 mb s3://state-@@id@@
