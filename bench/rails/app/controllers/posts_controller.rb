class PostsController < ActionController::Base
  layout "application"

  def index
    @posts = Post.recent.includes(:author)
  end

  def show
    render json: Post.find(params[:id]).as_json(include: :author, methods: :reading_minutes)
  end
end
