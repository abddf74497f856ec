data "aws_ami" "a" {
  most_recent = true
  owners      = ["amazon"]
  filter {
    name   = "name"
    values = ["al2023-ami-2023.*-x86_64"]
  }
}
data "aws_vpc" "a" { default = true }
data "aws_subnets" "a" {
  filter {
    name   = "availability-zone"
    values = ["us-east-1a", "us-east-1b"]
  }
}
resource "aws_security_group" "a" { name = "front" }
resource "aws_lb" "a" {
  name            = "first"
  subnets         = data.aws_subnets.a.ids
  security_groups = [aws_security_group.a.id]
}
resource "aws_lb_target_group" "a" {
  name     = "web"
  port     = 80
  protocol = "HTTP"
  vpc_id   = data.aws_vpc.a.id
  health_check {
    path     = "/"
    matcher  = "200"
    interval = 15
    timeout  = 3
  }
}
resource "aws_lb_target_group" "addresses" {
  name        = "addresses"
  port        = 80
  protocol    = "HTTP"
  target_type = "ip"
  vpc_id      = data.aws_vpc.a.id
}
resource "aws_lb_target_group_attachment" "a" {
  target_group_arn = aws_lb_target_group.addresses.arn
  target_id        = "172.31.0.10"
  port             = 80
}
resource "aws_lb_listener" "a" {
  load_balancer_arn = aws_lb.a.arn
  port              = 80
  protocol          = "HTTP"
  default_action {
    type = "fixed-response"
    fixed_response {
      content_type = "text/plain"
      message_body = "none"
      status_code  = 404
    }
  }
}
resource "aws_lb_listener_rule" "a" {
  listener_arn = aws_lb_listener.a.arn
  priority     = 100
  condition {
    path_pattern { values = ["*"] }
  }
  action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.a.arn
  }
}
resource "aws_launch_template" "a" {
  name          = "member"
  image_id      = data.aws_ami.a.id
  instance_type = "t3.micro"
}
resource "aws_autoscaling_group" "a" {
  name                = "first"
  min_size            = 1
  max_size            = 2
  vpc_zone_identifier = data.aws_subnets.a.ids
  target_group_arns   = [aws_lb_target_group.a.arn]
  launch_template {
    id      = aws_launch_template.a.id
    version = "$Latest"
  }
  tag {
    key                 = "Name"
    value               = "member"
    propagate_at_launch = true
  }
}
resource "aws_db_instance" "a" {
  identifier          = "ledger"
  engine              = "mysql"
  instance_class      = "db.t3.micro"
  allocated_storage   = 10
  db_name             = "first"
  username            = "admin"
  password            = "practice-only"
  skip_final_snapshot = true
}
resource "aws_dynamodb_table" "locks" {
  name         = "first"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "LockID"
  attribute {
    name = "LockID"
    type = "S"
  }
}
resource "aws_dynamodb_table" "scores" {
  name           = "scores"
  read_capacity  = 5
  write_capacity = 5
  hash_key       = "Player"
  range_key      = "Game"
  attribute {
    name = "Player"
    type = "S"
  }
  attribute {
    name = "Game"
    type = "S"
  }
}
resource "aws_db_subnet_group" "a" { subnet_ids = data.aws_subnets.a.ids }
resource "aws_nat_gateway" "a" {
  connectivity_type = "private"
  subnet_id         = data.aws_subnets.a.ids[0]
}
