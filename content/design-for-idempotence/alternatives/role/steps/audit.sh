for run in 1 2; do
  ./install.sh web2
  ssh web2 'board; sudo cat /etc/notes/key'
done
