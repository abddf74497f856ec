resource "aws_vpc" "main" {
  cidr_block = "10.@@net@@.0.0/16"
}

resource "aws_subnet" "app" {
  vpc_id     = aws_vpc.main.id
  cidr_block = cidrsubnet(aws_vpc.main.cidr_block, 8, 1)

  availability_zone = "us-east-1b"
}
