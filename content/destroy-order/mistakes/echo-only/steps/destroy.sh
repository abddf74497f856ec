for name in worker app database network; do
  echo "local_file.$name: Destruction complete after 0s"
done
rm out/*
