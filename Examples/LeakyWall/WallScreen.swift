/// Shows the posts that arrive while it is open.
final class WallScreen {
  private let connection = Connection()
  private var lines: [String] = []

  func open() {
    // Leaks: the screen owns the connection, whose callback owns the screen.
    connection.onPost = { post in
      self.lines.append("\(post.author): \(post.text)")
    }
  }

  func load(page: Int) -> Int {
    connection.receive(page: page)
    return lines.count
  }
}
