datadir = get_option('datadir')

install_data('spectax.bash', rename: 'spectax', install_dir: datadir / 'bash-completion/completions')
install_data('_spectax', install_dir: datadir / 'zsh/site-functions')
install_data('spectax.fish', install_dir: datadir / 'fish/vendor_completions.d')
