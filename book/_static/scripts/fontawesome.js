// Replaces the theme's icon script, which weighs 1.5 MB. Its stylesheet has the icons too.
