site_title: Welcome
