install -m 644 hotfix ordered/zz-hotfix
