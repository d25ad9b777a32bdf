/// Stands in for a socket, and delivers the posts that a server would send.
final class Connection {
  var onPost: ((Post) -> Void)?

  func receive(page: Int) {
    let post = Post(author: "reader\(page)", text: "Hello from page \(page)")
    post.add(Post(author: "admin", text: "Welcome"))
    onPost?(post)
  }
}
