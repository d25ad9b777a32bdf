/// A message wall with five ordinary leaks, for `mortal run` to find.
@main enum LeakyWall {
  static func main() async {
    var shown = 0
    for page in 1...50 {
      let screen = WallScreen()
      screen.open()
      shown += screen.load(page: page)
    }
    let composer = Composer()
    composer.sendButton.tap()
    Clock().start()
    Inbox().open()
    await Task.yield()
    print("Showed \(shown) posts and sent \(composer.sentCount).")
  }
}
