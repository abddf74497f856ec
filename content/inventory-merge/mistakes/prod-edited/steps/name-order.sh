# Copy hotfix into ordered/ under a name that makes it win.
cp hotfix ordered/100-hotfix
