cd ~/.ssh && ssh-keygen -q -C "@@newcomer@@ at work" -f @@newcomer@@ -P "" -t ed25519
